// Clocks an INMP441, or any I2S microphone of 24 bits in 64 clocks, and reads its left channel.
`timescale 1ns/1ps
`default_nettype none

module i2s_microphone #(
    parameter CLOCKS_A_BIT = 13,
    parameter GAIN_BITS = 0  // 0 to 8: a sample is the word's top 16 bits after this shift, clipped
) (
    input  wire        clk,
    input  wire        rst,
    output reg         sck,
    output wire        ws,
    input  wire        sd,
    output reg  [15:0] tdata,
    output reg         tvalid,
    input  wire        tready,
    output wire        listening,
    output reg         lost
);
    reg [$clog2(CLOCKS_A_BIT)-1:0] clocks;
    reg [5:0] slot;
    reg [12:0] words;  // the microphone takes 2^18 clocks, or 2^12 words, to wake
    reg [23:0] word;
    wire falling = clocks == CLOCKS_A_BIT - 1;
    wire fits = word[23 -: GAIN_BITS + 1] == {(GAIN_BITS + 1){word[23]}};
    assign ws = slot[5];
    assign listening = words[12];

    always @(posedge clk) begin
        clocks <= falling ? 0 : clocks + 1;
        if (clocks == CLOCKS_A_BIT / 2) sck <= 1;
        if (tready) tvalid <= 0;
        if (falling) begin
            sck <= 0;
            slot <= slot + 1;
            // A bit has stood for a whole period by now. The first comes one slot after ws falls.
            word <= {word[22:0], sd};
            if (slot == 25 && !listening) words <= words + 1;
            if (slot == 25 && listening) begin
                if (tvalid && !tready) lost <= 1;
                else tdata <= fits ? word[23 - GAIN_BITS -: 16] : {word[23], {15{!word[23]}}};
                tvalid <= 1;
            end
        end
        if (rst) begin
            {clocks, sck, words, tvalid, lost} <= 0;
            slot <= 62;
        end
    end
endmodule

`default_nettype wire
