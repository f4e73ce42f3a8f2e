"""Published keyword networks and logistic regression, beside `commands8` and conceptors.

The peers learn from the detector's own mixer, so they get the same clips, background and
augmentation, but hear it through 40 mel bands, as in their papers. Each network trains for
SECONDS of CPU (the variable PEER_SECONDS). All are scored alike: a clip's class, and the share
of words that are right and score above all but 10 an hour of the peaks in running speech.
"""

import os
import time
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import nn

import hwsim
from benchmarks.detectors.ours import DATA, WORDS
from software_ref.audio.features import pcm_blocks
from software_ref.compute.progress import no_progress
from software_ref.compute.workers import start_workers
from software_ref.data.background import NOISE_CLASS, background_recordings
from software_ref.detector.training import material, streams
from software_ref.detector.training.streams_kernel import coded
from software_ref.detector.trigger import NONE_SCORE
from software_ref.front_end import FilterBank, MelBands
from software_ref.plots.images import new_figure, plot_style, write_image

SECONDS = float(os.environ.get("PEER_SECONDS", 240))
BANDS, FRAMES, BATCH = 40, 56, 64
MEL = MelBands(BANDS, window_length=480, hop=160, fft_length=512, pre_emphasis=0.0, remove_dc=True)
FALSE_ALARMS, WINDOW_STEP = 10, 5  # an hour; frames from one window of a stream to the next


class MelSlicer:
    """Stands where the detector's material has the filter bank: an amplitude every 10 ms."""

    hop = MEL.hop

    def peaks(self, blocks):
        sound = np.pad(np.concatenate(list(blocks)) / 2**15, 160)
        yield np.exp(MEL.features(sound) / 2)


def mel_codes(recording, frames=None):
    amplitudes = next(MelSlicer().peaks(pcm_blocks(recording, MEL))).astype(np.float32)
    powers = amplitudes[: len(amplitudes) // 2 * 2].reshape(-1, 2, BANDS).max(axis=1) ** 2
    codes = coded(powers, np.float32(1))
    return codes if frames is None else np.pad(codes, ((0, frames), (0, 0)))[:frames]


def normed(*layers):
    return nn.Sequential(*layers, nn.BatchNorm2d(layers[-1].out_channels), nn.ReLU())


class Cepstra(nn.Module):
    def __init__(self, count):
        super().__init__()
        angles = np.pi * np.outer(np.arange(count), np.arange(BANDS) + 0.5) / BANDS
        self.register_buffer("cosines", torch.tensor(np.cos(angles) / BANDS**0.5).float())

    def forward(self, bands):
        return self.cosines @ bands


def ds_cnn_s(classes):
    """Zhang, Suda, Lai and Chandra (2017): 10 cepstra, and four separable layers of 64."""
    layers = [Cepstra(10), normed(nn.Conv2d(1, 64, (4, 10), 2, (1, 4), bias=False))]
    for _ in range(4):
        layers.append(normed(nn.Conv2d(64, 64, 3, padding=1, groups=64, bias=False)))
        layers.append(normed(nn.Conv2d(64, 64, 1, bias=False)))
    network = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, classes))
    return network.to(memory_format=torch.channels_last)  # twice as quick; BC-ResNet is slower so


class Broadcast(nn.Module):
    """A block that filters frequency in two dimensions, and time in one."""

    def __init__(self, inputs, width, stride, dilation):
        super().__init__()
        self.widen = normed(nn.Conv2d(inputs, width, 1, bias=False)) if inputs != width else None
        self.across = nn.Conv2d(width, width, (3, 1), (stride, 1), (1, 0), groups=width, bias=False)
        self.sub_bands = nn.BatchNorm2d(5 * width)
        self.along = nn.Sequential(
            nn.Conv2d(width, width, (1, 3), 1, (0, dilation), (1, dilation), width, bias=False),
            nn.BatchNorm2d(width),
            nn.SiLU(),
            nn.Conv2d(width, width, 1, bias=False),
            nn.Dropout2d(0.1),
        )

    def forward(self, given):
        filtered = self.across(self.widen(given) if self.widen else given)
        count, width, _, frames = filtered.shape
        filtered = self.sub_bands(filtered.reshape(count, 5 * width, -1, frames)).view_as(filtered)
        total = filtered + self.along(filtered.mean(2, keepdim=True))
        return torch.relu(total if self.widen else total + given)


def bc_resnet_1(classes):
    """Kim, Chang, Lee and Sung (2021)."""
    layers, inputs = [normed(nn.Conv2d(1, 16, 5, (2, 1), 2, bias=False))], 16
    for stage, (count, width) in enumerate([(2, 8), (2, 12), (4, 16), (4, 20)]):
        for place in range(count):
            layers.append(Broadcast(inputs, width, 1 + (place == 0 < stage < 3), 2**stage))
            inputs = width
    last = nn.Conv2d(20, 20, 5, padding=(0, 2), groups=20, bias=False)
    layers += [normed(last, nn.Conv2d(20, 32, 1, bias=False)), nn.AdaptiveAvgPool2d(1)]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(32, classes))


def logistic(classes):
    return nn.Sequential(
        nn.Flatten(), nn.BatchNorm1d(BANDS * FRAMES), nn.Linear(BANDS * FRAMES, classes)
    )


def as_input(codes):
    return torch.from_numpy(np.ascontiguousarray(codes.transpose(0, 2, 1))[:, None] / 8 - 3)


def fit(network, mixer, seconds, rate):
    """AdamW with a cosine schedule over the time allowed. Returns the examples seen."""
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.01)
    random, started, seen = np.random.default_rng(0), time.process_time(), 0
    while (done := (time.process_time() - started) / seconds) < 1:
        optimiser.param_groups[0]["lr"] = rate * min(
            done / 0.03 + 0.01, (1 + np.cos(np.pi * done)) / 2
        )
        slots = mixer.lesson(random, BATCH)
        scores = network(as_input(slots.codes))
        labels = torch.from_numpy(slots.labels % (len(WORDS) + 1))
        optimiser.zero_grad()
        nn.functional.cross_entropy(scores, labels, label_smoothing=0.02).backward()
        optimiser.step()
        mixer.learn(slots, 1 - scores.detach().softmax(1)[:, -1].numpy())
        seen += BATCH
    return seen


@torch.no_grad()
def odds(network, codes):
    """Each class's log odds against none."""
    parts = np.array_split(codes, len(codes) // 256 + 1)
    scores = torch.cat([network.eval()(as_input(part)) for part in parts]).numpy()
    return scores[:, :-1] - scores[:, -1:]


def multiplications(network):
    """For one window, which a stream needs ten of a second."""
    counts = []

    def count(layer, _, output):
        counts.append(output[0].numel() * layer.weight[0].numel())

    weighted = (m for m in network.modules() if isinstance(m, nn.Conv2d | nn.Linear))
    hooks = [layer.register_forward_hook(count) for layer in weighted]
    odds(network, np.zeros((2, FRAMES, BANDS), np.float32))
    for hook in hooks:
        hook.remove()
    return sum(counts)


def judged(clip_odds, truth, passages, ticks_a_second, hours):
    """Percent of clips right, and of words hit. Peaks within a second are one false alarm."""
    peaks = []
    for best in passages:
        reach = round(ticks_a_second)
        around = sliding_window_view(np.pad(best, reach, "minimum"), 2 * reach + 1)
        peaks += best[around.argmax(axis=1) == reach].tolist()
    threshold = np.sort(peaks)[-1 - int(FALSE_ALARMS * hours)]
    top, answer = clip_odds.max(axis=1), clip_odds.argmax(axis=1)
    right = np.where(top > 0, answer, -1) == truth
    return 100 * right.mean(), 100 * ((answer == truth) & (top > threshold))[truth >= 0].mean()


def of_detector(model, clips, truth, speech, hours):
    def scores(recording):
        samples = model.then_silence(pcm_blocks(recording, model.front_end))
        return np.concatenate(list(model.scores(samples))) - NONE_SCORE

    rate = model.front_end.rate / model.front_end.hop / model.scorer.stride
    peaks = np.array([scores(each).max(axis=0) for each in clips])
    return judged(peaks, truth, [scores(each).max(axis=1) for each in speech], rate, hours)


def peers():
    torch.set_num_threads(1)
    data, heard = hwsim.load_data(DATA / "commands"), DATA / "read-speech" / "train"
    tested = [u for u in data.recordings("test") if u.segments[0].label != NOISE_CLASS]
    names, clips = [u.segments[0].label for u in tested], [u.recording for u in tested]
    truth = np.array([WORDS.index(name) if name in WORDS else -1 for name in names])
    speech = background_recordings(DATA / "read-speech" / "test")
    hours, rows = sum(each.seconds for each in speech) / 3600, {}
    print(
        "| model | clips % | hits % | bytes | multiplications a second | training, s of CPU |\n"
        "|---|---|---|---|---|---|"
    )

    def show(name, scores, size, products, training):
        rows[name] = size / 1000, scores[0]
        print(
            f"| {name} | {scores[0]:.1f} | {scores[1]:.1f} | {size:,} | {products:,} "
            f"| {training} |",
            flush=True,
        )

    ours = hwsim.load_model("commands8")
    show(
        "commands8",
        of_detector(ours, clips, truth, speech, hours),
        ours.scorer.integer_bytes,
        0,
        "",
    )

    with (
        start_workers(1) as workers,
        mock.patch.object(material, "replace", return_value=MelSlicer()),
        mock.patch.object(material, "channel_gains", return_value=np.ones(BANDS, np.float32)),
    ):
        sound = material.gather(
            data, WORDS, background_recordings(heard), FilterBank(), workers, no_progress
        )
    clip_codes = np.array([mel_codes(each, FRAMES) for each in clips])
    windows = [
        sliding_window_view(mel_codes(each), (FRAMES, BANDS))[::WINDOW_STEP, 0] for each in speech
    ]
    for name, build, seconds, rate in (
        ("log-mel logistic regression", logistic, SECONDS / 10, 1e-3),
        ("DS-CNN-S", ds_cnn_s, SECONDS, 5e-3),
        ("BC-ResNet-1", bc_resnet_1, SECONDS, 1e-2),
    ):
        torch.manual_seed(0)
        network = build(len(WORDS) + 1)
        with mock.patch.object(streams, "_WARP", 1.6):  # as far in frequency, in narrower bands
            seen = fit(network, streams.Mixer(sound, len(WORDS), FRAMES), seconds, rate)
        passages = [odds(network, each).max(axis=1) for each in windows]
        scores = judged(odds(network, clip_codes), truth, passages, 50 / WINDOW_STEP, hours)
        size = sum(each.numel() for each in network.parameters())  # at a byte a weight
        show(
            name, scores, size, 10 * multiplications(network), f"{seconds:.0f} ({seen:,} examples)"
        )

    started = time.process_time()
    votes = hwsim.train(data, "conceptor", WORDS, events=True, background=heard)
    seconds, facts = time.process_time() - started, votes.facts()
    products = facts["multiply_accumulates"] * votes.front_end.rate // votes.front_end.hop
    scores = of_detector(votes, clips, truth, speech, hours)
    show("conceptors, with --events", scores, facts["integer_bytes"], products, f"{seconds:.0f}")
    plot(rows)


@plot_style()
def plot(rows):
    figure = new_figure(6, 3.6)
    axes = figure.subplots()
    for name, (size, accuracy) in rows.items():
        axes.plot(size, accuracy, "o", color="C1" if name == "commands8" else "C0")
        axes.annotate(name, (size, accuracy), (0, -14), textcoords="offset points", ha="center")
    axes.set(xlim=(0, 32), xlabel="weights (kB)", ylabel="clips right (%)")
    axes.margins(y=0.15)
    axes.grid(alpha=0.3)
    write_image(Path("build/detector-peers.png"), figure)
