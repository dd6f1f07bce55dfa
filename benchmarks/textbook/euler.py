"""One trajectory of F, E and Q by Euler steps: euler.py OUTPUT INPUTS N ALPHA DECAY SIGMA2 T SEED."""

import sys

import numpy as np

output, inputs = sys.argv[1:3]
N, alpha, decay, sigma2, temperature, seed = map(float, sys.argv[3:])
N, p, rng = int(N), int(alpha * N + 0.5), np.random.default_rng(int(seed))
X = (rng.choice([-1.0, 1.0], (p, N)) if inputs == "binary" else rng.standard_normal((p, N))) / np.sqrt(N)
u = rng.standard_normal(N)
u *= np.sqrt(N / (u @ u))
targets = X @ u + np.sqrt(sigma2) * rng.standard_normal(p)
K, drive = X.T @ X + decay * np.eye(N), X.T @ targets
largest_step = 0.5 / ((1 + np.sqrt(alpha)) ** 2 + decay)
w, records = np.zeros(N), []
for interval in np.diff(np.geomspace(0.01, 1000, 100), prepend=0):
    steps = int(np.ceil(interval / largest_step))
    h = interval / steps
    for _ in range(steps):
        w += h * (drive - K @ w) + np.sqrt(2 * temperature * h) * rng.standard_normal(N)
    records.append([np.mean(v**2) for v in (u - w, targets - X @ w, w)])
np.save(output, records)
