// After a reset, wakes the SPI flash and streams BYTES of it from the address START.
`timescale 1ns/1ps
`default_nettype none

module flash_reader #(
    parameter [23:0] START = 0,
    parameter BYTES = 1
) (
    input  wire       clk,
    input  wire       rst,
    output reg        sck,
    output reg        cs_n,
    output wire       mosi,
    input  wire       miso,
    output reg  [7:0] tdata,
    output reg        tvalid,
    input  wire       tready
);
    // Time goes in slots of one byte: an idle one, the wake-up command, 22 idle ones while the
    // flash wakes, the read command with its address, and then the data.
    localparam WAKE = 1, READ = 24, DATA = READ + 4, LAST = DATA + BYTES - 1;
    reg [$clog2(LAST + 2)-1:0] slot;
    reg [2:0] bits;
    reg [7:0] command;
    reg high;
    assign mosi = command[7];

    always @(posedge clk) begin
        if (tready) tvalid <= 0;
        if (!tvalid && slot != LAST + 1) begin
            high <= !high;
            sck <= !high && !cs_n;
            if (high) begin
                tdata <= {tdata[6:0], miso};
                command <= command << 1;
                bits <= bits + 1;
            end
            if (high && bits == 7) begin
                slot <= slot + 1;
                tvalid <= slot >= DATA;
                case (slot + 1)
                    WAKE:     {cs_n, command} <= {1'b0, 8'hab};
                    READ:     {cs_n, command} <= {1'b0, 8'h03};
                    READ + 1: command <= START[23:16];
                    READ + 2: command <= START[15:8];
                    READ + 3: command <= START[7:0];
                    default: ;
                endcase
            end
        end
        if (slot == WAKE + 1 || slot == LAST + 1) {cs_n, sck} <= 2'b10;
        if (rst) begin
            {slot, bits, command, high, sck, tvalid} <= 0;
            cs_n <= 1;
        end
    end
endmodule

`default_nettype wire
