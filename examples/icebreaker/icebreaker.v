// An I2S microphone in, one line of text a frame out. build.py writes settings.vh.
`timescale 1ns/1ps
`default_nettype none
`include "settings.vh"

module icebreaker (
    input  wire clk_12mhz,
    input  wire button_n,     // starts again
    output wire green_led_n,  // lit while listening
    output wire red_led_n,    // lit once a sample has been lost
    output wire uart_tx,
    output wire mic_sck,
    output wire mic_ws,
    input  wire mic_sd,
    output wire flash_sck,
    output wire flash_cs_n,
    output wire flash_mosi,
    input  wire flash_miso,
    output wire flash_wp_n,
    output wire flash_hold_n
);
    // No whole divisor of 12 MHz gives the microphone its clock. The PLL finds one that does, and
    // is halved because it cannot run under 16 MHz.
    wire doubled, locked;
    SB_PLL40_PAD #(
        .FEEDBACK_PATH("SIMPLE"), .DIVR(4'd0), .DIVF(`PLL_DIVF), .DIVQ(`PLL_DIVQ),
        .FILTER_RANGE(3'd1)
    ) pll (
        .PACKAGEPIN(clk_12mhz), .PLLOUTCORE(doubled), .LOCK(locked), .RESETB(1'b1), .BYPASS(1'b0)
    );
    reg clk = 0;
    always @(posedge doubled) clk <= !clk;

    reg [2:0] running = 0;
    wire rst = !running[2];
    always @(posedge clk) running <= {running[1:0], locked && button_n};

    wire [15:0] sample;
    wire sample_valid, sample_ready, listening, lost;
    i2s_microphone #(.CLOCKS_A_BIT(`CLOCKS_A_MIC_BIT), .GAIN_BITS(`GAIN_BITS)) microphone (
        .clk(clk), .rst(rst), .sck(mic_sck), .ws(mic_ws), .sd(mic_sd),
        .tdata(sample), .tvalid(sample_valid), .tready(sample_ready),
        .listening(listening), .lost(lost)
    );
    assign {green_led_n, red_led_n} = ~{listening, lost};

    assign {flash_wp_n, flash_hold_n} = 2'b11;
`ifdef WEIGHT_BYTES
    wire [7:0] weight;
    wire weight_valid, weight_ready;
    flash_reader #(.START(`WEIGHTS_AT), .BYTES(`WEIGHT_BYTES)) weights (
        .clk(clk), .rst(rst),
        .sck(flash_sck), .cs_n(flash_cs_n), .mosi(flash_mosi), .miso(flash_miso),
        .tdata(weight), .tvalid(weight_valid), .tready(weight_ready)
    );
`else
    assign {flash_cs_n, flash_sck, flash_mosi} = 3'b100;
`endif

    wire [`LABEL_BITS-1:0] label;
    wire label_valid, label_ready;
    `CORE core (
        .clk(clk), .rst(rst),
`ifdef WEIGHT_BYTES
        .w_axis_tdata(weight), .w_axis_tvalid(weight_valid), .w_axis_tready(weight_ready),
`endif
        .s_axis_tdata(sample), .s_axis_tvalid(sample_valid), .s_axis_tready(sample_ready),
        .m_axis_tdata(label), .m_axis_tvalid(label_valid), .m_axis_tready(label_ready)
    );

    label_uart #(
        .CLOCKS_A_BIT(`CLOCKS_A_UART_BIT), .CLASS_BITS(`CLASS_BITS), .PLACE_BITS(`PLACE_BITS)
    ) uart (
        .clk(clk), .rst(rst),
        .tdata(label[`CLASS_BITS-1:0]), .tvalid(label_valid), .tready(label_ready),
        .tx(uart_tx)
    );
endmodule

`default_nettype wire
