// Sends each class's text from labels.hex: 8 data bits, no parity, one stop bit.
`timescale 1ns/1ps
`default_nettype none

module label_uart #(
    parameter CLOCKS_A_BIT = 116,
    parameter CLASS_BITS = 1,
    parameter PLACE_BITS = 3  // each text has 2^PLACE_BITS bytes, and ends at its first zero
) (
    input  wire                  clk,
    input  wire                  rst,
    input  wire [CLASS_BITS-1:0] tdata,
    input  wire                  tvalid,
    output reg                   tready,
    output wire                  tx
);
    reg [7:0] texts [0:2 ** (CLASS_BITS + PLACE_BITS) - 1];
    initial $readmemh("labels.hex", texts);

    reg [CLASS_BITS-1:0] label;
    reg [PLACE_BITS-1:0] place;
    reg [7:0] character;
    reg [$clog2(CLOCKS_A_BIT)-1:0] clocks;
    reg [3:0] bits_left;
    reg [8:0] inverted = 0;  // so that the line idles high from power-up
    reg fetched;
    wire tick = clocks == CLOCKS_A_BIT - 1;
    assign tx = !inverted[0];

    always @(posedge clk) begin
        character <= texts[{label, place}];
        fetched <= !tready;
        clocks <= tick ? 0 : clocks + 1;
        if (tready) begin
            label <= tdata;
            place <= 0;
            tready <= !tvalid;
        end
        if (tick && bits_left != 0) begin
            inverted <= inverted >> 1;
            bits_left <= bits_left - 1;
        end else if (tick && fetched && !tready) begin
            if (character == 0) tready <= 1;
            else begin
                inverted <= {~character, 1'b1};
                bits_left <= 9;
                place <= place + 1;
            end
        end
        if (rst) begin
            {clocks, bits_left, inverted} <= 0;
            tready <= 1;
        end
    end
endmodule

`default_nettype wire
