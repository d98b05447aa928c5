"""Prints the seconds that scikit-learn takes to fit the columns on standard input, of which the last is the label."""

import sys
import time

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

task, rows, rounds = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
table = np.frombuffer(sys.stdin.buffer.read()).reshape(-1, rows)
features, labels = np.ascontiguousarray(table[:-1].T), table[-1].copy()
learner = HistGradientBoostingRegressor if task == "regression" else HistGradientBoostingClassifier
learner(max_iter=2).fit(features[:500], labels[:500])

start = time.perf_counter()
learner(max_iter=rounds, early_stopping=False).fit(features, labels)
print(time.perf_counter() - start)
