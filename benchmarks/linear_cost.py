"""What the paper's relaxations of Example 1 cost in hardware: figures for docs/results.md."""

from gen.verilog import build_core
from hwsim.digital.synthesis import count_cells
from hwsim.digital.verification import verify_rtl
from software_ref.data import load_data
from software_ref.evaluation import evaluate
from software_ref.linear import METHODS, train_linear
from software_ref.reproduction.quantile_results import EXAMPLE_1


def main():
    esl = load_data("esl")
    models = {"quantiles": EXAMPLE_1}
    for method in METHODS:
        _, models[method] = train_linear(
            esl, EXAMPLE_1.classes, method=method, ranges=((62, 74), (1, 1))
        )
    print("| method | terms | test % | under gain % | parallel cells | stream cells |")
    print("|---|---|---|---|---|---|")
    for name, model in models.items():
        parallel, stream = (build_core(model, "core", arch=arch) for arch in ("parallel", "stream"))
        if failure := verify_rtl(parallel, esl).failure:
            raise SystemExit(f"{name}: {failure}")
        scored = evaluate(model, esl)
        scores = (f"{100 * x:.1f}" for x in (scored.integer_accuracy, scored.accuracy_under_gain))
        cells = (str(count_cells(core.verilog, core.top)) for core in (parallel, stream))
        print(f"| {name} | {len(model.neurons)} | {' | '.join([*scores, *cells])} |", flush=True)


if __name__ == "__main__":
    main()
