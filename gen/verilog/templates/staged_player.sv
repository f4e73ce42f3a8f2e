// Plays each run of script.txt into a staged core, after a reset, and writes down every beat of
// every stream. No Python runs on any clock; bench.py compares the files afterwards.
`timescale 1ns/1ps

module watcher #(parameter FILE = "", parameter BITS = 1) (
    input clk, rst, ending, valid, ready, input [BITS-1:0] beat, output moving
);
    wire [(BITS + 7) / 8 * 8 - 1:0] in_bytes = beat;
    reg waiting = 0, broken = 0;
    reg [BITS-1:0] offered;
    integer file;
    initial file = $fopen(FILE, "w");
    assign moving = (valid & ready) === 1'b1;

    always @(posedge clk)
        if (rst) begin
            if (ending) begin
                if (waiting) $fwrite(file, "?\n");  // the next stage never took this beat
                $fwrite(file, "-\n");
                $fflush(file);
            end
            waiting <= 0;
            broken <= 0;
        end else if (valid !== 1'b0 || waiting) begin
            // A beat that is on offer must stay, unchanged, until it is taken.
            if (!broken && (valid !== 1'b1 || ready === 1'bx || waiting && beat !== offered)) begin
                $fwrite(file, "!\n");
                broken <= 1;
            end
            if (moving) $fwrite(file, "%h\n", in_bytes);
            waiting <= !moving;
            offered <= beat;
        end
endmodule

module player;
    reg clk = 0, rst = 1, ending = 0;
    reg done /* verilator public_flat_rw */ = 0;
`ifdef BURSTS
    // A step of time costs far more than a clock does, so each holds 256 clocks.
    reg go = 0;
    reg [9:0] edges = 0;
    initial while (!done) #5 go = !go;
    always @(posedge go or negedge go or posedge clk or negedge clk)
        if (edges[9] != go && !done) begin
            clk <= !clk;
            edges <= edges + 1;
        end
`else
    initial while (!done) #5 clk = !clk;
`endif

    reg [<INPUT_BITS>:0] beat = 0, next_beat;
    reg s_axis_tvalid = 0, m_axis_tready = 0, w_axis_tvalid = 0;
    reg [7:0] w_axis_tdata = 0, next_byte;
    reg [31:0] noise = 1;
    wire [<INPUT_BITS>-1:0] s_axis_tdata = beat;
    wire s_axis_tlast = beat[<INPUT_BITS>];
    wire s_axis_tready, w_axis_tready, m_axis_tvalid;
    wire [<CLASS_BITS>-1:0] m_axis_tdata;
    wire [<STREAMS>-1:0] moving;

    <CORE> core (.*);

<WATCHERS>

    // Unless they are public, Verilator 5.006 forgets variables that only $fscanf reads.
    integer script /* verilator public */, inputs /* verilator public */;
    integer weights /* verilator public */, times, status, patience;
    integer beats = 0, bytes = 0, rough, quiet;
    reg [63:0] limit, clocks, busy;
    reg stalled, loading;

    initial begin
        script = $fopen("script.txt", "r");
        inputs = $fopen("input.hex", "r");
        times = $fopen("clocks.txt", "w");
        if (<WEIGHT_BYTES> > 0) weights = $fopen("weights.hex", "r");
        status = $fscanf(script, "%d", patience);
    end

    always @(posedge clk)
        if (rst) begin
            while (beats > 0) begin  // what the last run left unsent
                status = $fscanf(inputs, "%h", next_beat);
                beats = beats - 1;
            end
            status = $fscanf(script, "%d %d %d", beats, rough, limit);
            if (status != 3) begin
                $fflush(times);
                done <= 1;
            end
            if (<WEIGHT_BYTES> > 0) status = $fseek(weights, 0, 0);
            bytes = <WEIGHT_BYTES>;
            {quiet, clocks, busy} = 0;
            stalled = rough != 0;
            {rst, ending, s_axis_tvalid, w_axis_tvalid, m_axis_tready} <= 0;
        end else begin
            if (rough != 0) noise = noise * 1664525 + 1013904223;
            m_axis_tready <= rough == 0 || !stalled && noise[31:30] == 0;

            // While a port is idle, its data is noise.
            if (!s_axis_tvalid || s_axis_tready) begin
                if (beats > 0 && (rough == 0 || noise[29])) begin
                    status = $fscanf(inputs, "%h", next_beat);
                    beats = beats - 1;
                    {s_axis_tvalid, beat} <= {1'b1, next_beat};
                end else {s_axis_tvalid, beat} <= {1'b0, noise[8 +: <INPUT_BITS> + 1]};
            end
            loading = bytes > 0 && (!w_axis_tvalid || w_axis_tready);
            if (loading && (rough == 0 || noise[28])) begin
                status = $fscanf(weights, "%h", next_byte);
                bytes = bytes - 1;
                {w_axis_tvalid, w_axis_tdata} <= {1'b1, next_byte};
            end else if (w_axis_tvalid && w_axis_tready)
                {w_axis_tvalid, w_axis_tdata} <= {1'b0, noise[15:8]};

            // A run ends when nothing has moved for longer than a frame can take.
            if (!loading) clocks = clocks + 1;
            quiet = quiet + 1;
            if (moving != 0 || s_axis_tvalid && s_axis_tready || loading) begin
                quiet = 0;
                busy = clocks;
            end
            if (quiet > patience && stalled) {quiet, stalled} = 0;
            if (quiet > patience || clocks >= limit) begin
                $fwrite(times, "%0d\n", busy);
                {rst, ending} <= 2'b11;
            end
        end
endmodule
