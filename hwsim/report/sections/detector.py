"""A detector's parts of the report: what it is, its events, and its accuracy in poor sound."""

import numpy as np
from matplotlib.ticker import StrMethodFormatter

from hwsim.report.content import (
    Block,
    Folded,
    Heading,
    Listing,
    Paragraph,
    Picture,
    Repeat,
    Result,
    Row,
    Table,
    percent,
)
from hwsim.report.figures import COOL, WARM, accuracy_curves, new_axes, picture
from hwsim.report.subject import Subject
from software_ref.arrays import Floats
from software_ref.coding import DECIBEL
from software_ref.detector import Detector, TimeLayer
from software_ref.detector.conditions import Condition
from software_ref.detector.event_scores import EventScores
from software_ref.detector.scoring import GAP_SECONDS, Trial
from software_ref.detector.trigger import NONE_SCORE
from software_ref.front_end import AudioFrontEnd
from software_ref.plots.events import plot_hits, useful_points

DECIBELS = (-40, -30, -20, -10, 0, 10)
SNR_DECIBELS = (0, 5, 10, 20)
_MOST_CHANNELS_DRAWN = 32
_TONES, _DEPTH_DECIBELS = 240, 40


def description(model: Detector) -> Result:
    """The front end's responses, the layers and the trigger."""
    front_end, trigger = model.front_end, model.trigger
    frame = 1000 * front_end.hop / front_end.rate
    tick = frame * model.scorer.stride
    blocks: list[Block] = [Heading("Front end"), Paragraph(f"{front_end}.")]
    if front_end.bins <= _MOST_CHANNELS_DRAWN:
        blocks.append(_responses(front_end))
    blocks += [Heading("Scores"), Paragraph(f"Every {tick:g} ms, from {model.scorer}.")]
    if layers := getattr(model.scorer, "layers", ()):
        blocks += [
            Listing(["y = min(max((bias + Σ ± x) >> shift, 0), 63)"]),
            Paragraph(
                "A neuron sums its inputs over a few taps in time. Pooling keeps the larger of "
                "every two outputs, and a held peak falls by a fixed step. The sums reach back "
                f"{frame * model.scorer.span:g} ms."
            ),
            _layer_table(layers, frame),
        ]
    blocks += [
        Heading("Trigger"),
        Paragraph(
            f"A class that scores over {NONE_SCORE} is likelier than none. A peak over "
            f"{trigger.threshold} gives one event {tick * trigger.patience:g} ms later. There is "
            f"no other until no score has been over it for {tick * trigger.hold_off:g} ms."
        ),
    ]
    return Result("done", f"It is {model.headline}.", blocks)


def _responses(front_end: AudioFrontEnd) -> Picture:
    tones = np.geomspace(front_end.rate / 256, 0.49 * front_end.rate, _TONES)
    times = np.arange(6 * max(front_end.window_length, front_end.hop)) / front_end.rate

    def level(hertz: float, decibels: float) -> Floats:
        sound = 10 ** (decibels / 20) * np.sin(2 * np.pi * hertz * times)
        settled: Floats = front_end.features(sound)[-2:].mean(axis=0)
        return settled / DECIBEL - decibels

    # The mean over several levels smooths out the steps of the codes.
    levels = np.mean([[level(tone, gain) for tone in tones] for gain in range(-13, -6)], axis=0)
    axes = new_axes()
    for channel, response in enumerate((levels - levels.max()).T):
        axes.semilogx(tones, response, color=COOL[channel % 3], linewidth=1)
    axes.set(xlabel="frequency (Hz)", ylabel="response (dB)", xlim=tones[[0, -1]])
    axes.set_ylim(-_DEPTH_DECIBELS, 2)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    return picture(axes, "Each channel's response, measured with steady tones.")


def _layer_table(layers: tuple[TimeLayer, ...], milliseconds: float) -> Table:
    rows = []
    for number, layer in enumerate(layers, 1):
        after = ["pools"] * layer.pools + [f"holds, −{layer.decay}"] * (layer.decay is not None)
        taps = f"{layer.taps} × {milliseconds:g} ms"
        used = f"{np.count_nonzero(layer.weights.values):,} of {layer.weights.values.size:,}"
        rows.append((number, layer.neurons, taps, used, "; ".join(after) or "–"))
        milliseconds *= 1 + layer.pools
    return Table(["layer", "neurons", "taps", "weights not 0", "then"], rows)


def events_summary(events: EventScores) -> str:
    """The hit rate and the false alarms, in a sentence."""
    hits = f"The hit rate is {percent(events.hit_rate)}"
    if not (interval := events.false_alarms_per_hour_interval):
        return f"{hits}; false alarms were not measured."
    return (
        f"{hits}, at {events.false_alarms_per_hour:,.1f} false alarms an hour "
        f"({interval[0]:,.1f} to {interval[1]:,.1f})."
    )


def events_blocks(events: EventScores) -> list[Block]:
    """The scores of events, and their plot at every threshold."""
    by_threshold = [
        (each.threshold, percent(each.hit_rate), "–" if rate is None else f"{rate:,.1f}")
        for each in useful_points(events)
        for rate in [each.false_alarms_per_hour]
    ]
    by_class = [(name, percent(rate)) for name, rate in events.hit_rate_by_class.items()]
    tables = [
        Table(["class", "hit rate"], by_class),
        Table(["threshold", "hit rate", "false alarms an hour"], by_threshold),
    ]
    return [
        Paragraph(
            f"Clips of the classes are played in one stream, shuffled, with {GAP_SECONDS} s of "
            "faint noise after each. A hit is exactly one event, of the right class, between a "
            "clip's start and the next one's. Long recordings are played as they are."
        ),
        Table([], events.rows(), numeric=False),
        picture(plot_hits(events, 4.5, 3.4), "The same sound, judged at each threshold."),
        Folded("By class and by threshold", tables),
    ]


def robustness(subject: Subject, model: Detector) -> Result:
    """Clip accuracy against level, and against noise."""
    trial = Trial(model, subject.data, subject.split)
    noises = trial.noises()
    conditions = [Condition(decibels) for decibels in DECIBELS]
    conditions += [Condition(0, noise, snr) for noise in noises for snr in SNR_DECIBELS]
    found = trial.run(conditions)
    assert found is not None  # the subject has been scored
    accuracies = (each.accuracy for each in found.conditions)
    by_gain = {decibels: next(accuracies) for decibels in DECIBELS}
    by_noise = {noise.name: {snr: next(accuracies) for snr in SNR_DECIBELS} for noise in noises}
    pictures = [
        picture(
            accuracy_curves("gain (dB)", by_gain),
            "Clips made softer or louder, then rounded and clipped to 16 bits.",
        ),
        picture(
            accuracy_curves("SNR (dB)", *by_noise.values()),
            "Clips in noise. The ratio is of the whole clip's power to the noise's.",
            list(zip((COOL[0], WARM[0]), by_noise, strict=False)),
        ),
    ]
    rows = [(each.condition, percent(each.accuracy)) for each in found.conditions]
    return Result(
        "done",
        f"{percent(by_gain[0])} of clips are right as recorded, {percent(by_gain[-20])} when 20 dB "
        f"softer, and {percent(by_noise[noises[0].name][10])} at 10 dB SNR in {noises[0].name}.",
        [Row(pictures), Folded("The numbers", [Table(["clips", "accuracy"], rows)])],
        [Repeat(subject.section_alone("robustness"))],
        {"by_gain": by_gain, "by_noise": by_noise},
    )
