// What the FPGA's pins see, for simulate.py: the oscillator, a microphone, the flash, a terminal.
`timescale 1ns/1ps

// Stands in for SB_PLL40_PAD.
module pll_model #(
    parameter FEEDBACK_PATH = "", DIVR = 0, DIVF = 0, DIVQ = 0, FILTER_RANGE = 0
) (
    input PACKAGEPIN, RESETB, BYPASS, output reg PLLOUTCORE = 0, LOCK = 0
);
    realtime period;
    initial begin
        @(posedge PACKAGEPIN) period = $realtime;
        @(posedge PACKAGEPIN) period = ($realtime - period) * (DIVR + 1) * 2 ** DIVQ / (DIVF + 1);
        forever #(period / 2) PLLOUTCORE = !PLLOUTCORE;
    end
    initial #5000 LOCK = 1;
endmodule

module surroundings #(parameter WORDS = 1, FLASH_BYTES = 1, BAUD = 115200);
    reg clk_12mhz = 0, mic_sd = 0, flash_miso = 0;
    wire button_n = 1;
    wire green_led_n, red_led_n, uart_tx, mic_sck, mic_ws;
    wire flash_sck, flash_cs_n, flash_mosi, flash_wp_n, flash_hold_n;
    icebreaker board (.*);

    // Only the PLL listens to the oscillator, and two periods tell it the rate.
    initial repeat (8) #41.667 clk_12mhz = !clk_12mhz;

    // The microphone gives noise while it wakes and outside the left channel's word.
    reg [23:0] words [0:WORDS-1];
    reg [23:0] word = 0;
    reg ws_before = 0;
    integer sck_count = 0, sent = 0, bits = 0;
    realtime first_word_at;
    initial $readmemh("words.hex", words);
    always @(posedge mic_sck) begin
        sck_count = sck_count + 1;
        if (ws_before && !mic_ws && sck_count > 2 ** 18) begin
            if (sent == 0) first_word_at = $realtime;
            if (sent == WORDS) begin
                $display("rate %f", WORDS * 1e9 / ($realtime - first_word_at));
                $display("lights %0d %0d", !green_led_n, !red_led_n);
                $finish;
            end
            word = words[sent];
            sent = sent + 1;
            bits = 24;
        end
        ws_before = mic_ws;
    end
    always @(negedge mic_sck) begin
        mic_sd <= bits > 0 ? word[bits - 1] : sck_count % 3 == 0;
        if (bits > 0) bits = bits - 1;
    end

    // The flash is asleep, as configuration leaves it, and needs 3 us to wake.
    reg [7:0] flash [0:FLASH_BYTES-1];
    reg [31:0] command = 0;
    integer clocked = 0;
    reg asleep = 1, awake = 0;
    realtime woken_at;
    initial $readmemh("flash.hex", flash);
    always @(flash_cs_n)
        if (flash_cs_n) begin
            if (clocked == 8 && command[7:0] == 8'hab) begin
                asleep = 0;
                woken_at = $realtime;
            end
        end else begin
            clocked = 0;
            awake = !asleep && $realtime - woken_at > 3000;
        end
    always @(posedge flash_sck)
        if (!flash_cs_n && flash_hold_n) begin
            if (clocked < 32) command = {command[30:0], flash_mosi};
            clocked = clocked + 1;
        end
    always @(negedge flash_sck)
        if (awake && clocked >= 32 && command[31:24] == 8'h03)
            flash_miso <= flash[command[23:0] + (clocked - 32) / 8][7 - clocked % 8];

    reg [7:0] character;
    initial forever begin
        @(negedge uart_tx) #(0.5e9 / BAUD);
        repeat (8) #(1e9 / BAUD) character = {uart_tx, character[7:1]};
        #(1e9 / BAUD) $display("byte %0d", uart_tx ? character : 0);
    end
endmodule
