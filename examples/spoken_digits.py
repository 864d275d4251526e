"""Recognising spoken digits from their spectra, however late or softly they are said.

python examples/spoken_digits.py tables/spoken-digits
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from textgraph.evaluation.splits import stratified_split
from textgraph.features.fourier import SoundFeatures
from textgraph.features.scaling import StandardScaler
from textgraph.supervised.logistic import LogisticRegression

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("folder", type=Path, help="WAV files named DIGIT_SPEAKER_TAKE.wav")
folder = parser.parse_args().folder
if not (paths := sorted(folder.glob("*_*_*.wav", case_sensitive=False))):
    parser.error(f"{folder} holds no files named DIGIT_SPEAKER_TAKE.wav")
rates, sounds = zip(*map(wavfile.read, paths), strict=True)
if len(set(rates)) > 1:
    parser.error(f"the files have the sample rates {sorted(set(rates))}; resample them to one")
digits, speakers = np.array([path.stem.split("_")[:2] for path in paths]).T

spectra = SoundFeatures(sample_rate=rates[0])
rows = spectra.transform(sounds)
altered = spectra.transform(np.pad(sound / 20, (rates[0] // 3, 0), "edge") for sound in sounds)


def accuracy(train, test, heard=rows):
    scaler = StandardScaler().fit(rows[train])
    model = LogisticRegression().fit(scaler.transform(rows[train]), digits[train])
    return model.score(scaler.transform(heard[test]), digits[test])


train, test = stratified_split(digits, test_share=0.3)
print(f"known speakers: {accuracy(train, test):.1%}")
print(f"later and softer: {accuracy(train, test, altered):.1%}")
strangers = [accuracy(speakers != speaker, speakers == speaker) for speaker in np.unique(speakers)]
print(f"a new speaker: {np.mean(strangers):.1%}")
