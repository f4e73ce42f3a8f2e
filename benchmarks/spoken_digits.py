"""Digits spoken by espeak-ng's voices, each with its room and level. Needs espeak-ng and sox."""

import io
import subprocess
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
VOICES = ["m1", "m2", "m3", "m4", "m5", "m6", "m7", "f1", "f2", "f3", "f4", "f5"]
VOICES += ["klatt", "klatt2", "klatt3", "Andy", "Annie", "david", "linda", "steph"]
ACCENTS = ["en-us", "en-gb-x-rp", "en-029", "en-us-nyc"]
SPOKEN_RATE = 22_050


def write_digits(folder, formats=((8000, 1),), takes=3):
    """FOLDER/DIGIT_VOICE_TAKE.wav, in one of the (rate, channels) `formats` for each voice."""
    Path(folder).mkdir(parents=True)
    for number, voice in enumerate(VOICES):
        random = np.random.default_rng(number)
        level, background = 10 ** (random.uniform((-55, -40), (-20, -20)) / 20)
        rate, channels = formats[number % len(formats)]
        room = ["reverb", str(random.integers(5, 40)), "treble", str(random.integers(-6, 7))]
        for digit, name in enumerate(DIGITS):
            for take in range(takes):
                style = ["-s", str(random.integers(130, 190)), "-p", str(random.integers(35, 65))]
                speaker = f"{ACCENTS[number % len(ACCENTS)]}+{voice}"
                spoken = subprocess.check_output(
                    ["espeak-ng", "-z", "--stdout", "-v", speaker, *style, name]
                )
                sound = soundfile.read(io.BytesIO(spoken))[0]
                sound = np.pad(sound / sound.std(), random.integers(1000, SPOKEN_RATE * 0.7, 2))
                noise = signal.lfilter([0.3], [1, -0.95], random.normal(size=len(sound)))
                raw = ["-t", "f64", "-r", str(SPOKEN_RATE), "-c", "1", "-"]
                path = Path(folder, f"{digit}_{voice}_{take}.wav")
                wav = ["-b", "16", "-r", str(rate), "-c", str(channels), path]
                heard = (level * (sound + background * noise)).tobytes()
                subprocess.run(["sox", "-R", "-V1", *raw, *wav, *room], input=heard, check=True)
