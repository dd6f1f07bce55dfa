# yaml-language-server: $schema=config.schema.json
#
# The results of Krogh and Hertz 1991 (KH91) and 1992 (KH92). docs/config.md lists the keys, and
# docs/claims.md says which experiment shows which claim.

shared:
  - &alphas {start: 0.125, stop: 2, num: 16} # αN is a whole number at N = 128

experiments:
  # ---- The papers' five figures ----

  - name: kh91-fig1
    alpha: *alphas
    weight_decay: [0, 0.2]
    init_scale: [0, 1]
    N: 128
    seeds: 128
    time: inf
    figures:
      - name: kh91-fig1
        caption: "KH91 Figure 1. Without noise, learning is perfect from α = 1 on, unless there is decay."
        x: alpha
        where: {time: inf}
        layers:
          - {where: {weight_decay: [0, 0.2], init_scale: 0}}
          - {where: {weight_decay: 0, init_scale: 1}}

  - name: kh91-fig2
    alpha: [0.5, 0.75, 1, 1.5, 2]
    N: 128
    seeds: 128
    time: {start: 0, stop: 15, num: 61}
    figures:
      - {name: kh91-fig2, x: time, caption: "KH91 Figure 2. Learning without noise is slowest at α = 1."}

  - name: kh92-fig1
    alpha: *alphas
    weight_decay: [0, 0.2]
    init_scale: [0, 1]
    N: 128
    seeds: 128
    time: inf
    figures:
      - name: kh92-fig1
        caption: "KH92 Figure 1. As KH91 Figure 1, with the training error under decay."
        x: alpha
        where: {time: inf, init_scale: 0}
        layers:
          - {where: {weight_decay: [0, 0.2]}}
          - {where: {weight_decay: 0, init_scale: 1}}
          - {y: training_error, where: {weight_decay: 0.2}}

  - name: kh92-fig2
    alpha: [*alphas, 0.9375, 0.984375, 1.015625, 1.0625]
    weight_decay: [0, 0.2]
    sigma2: [0, 0.2]
    N: 128
    seeds: 128
    time: inf
    figures:
      - name: kh92-fig2
        caption: "KH92 Figure 2. Noise on the targets makes F diverge at α = 1, and decay cures it. The paper's lower curves are αE."
        x: alpha
        where: {time: inf, sigma2: 0.2}
        layers:
          - {y: generalization_error}
          - {y: training_error, times: alpha}
          - {y: generalization_error, where: {sigma2: 0, weight_decay: 0}, show: theory}

  - name: kh92-fig3
    alpha: 0.8
    weight_decay: [0, 0.2]
    sigma2: [0, 0.2]
    N: 160
    seeds: 256
    time: {start: 0, stop: 30, num: 121}
    figures:
      - name: kh92-fig3
        caption: "KH92 Figure 3. With noise and no decay, F rises again after t = 3."
        x: time
        layers:
          - {where: {sigma2: 0.2}}
          - {where: {sigma2: 0, weight_decay: 0}}

  # ---- Noise ----

  - name: teacher-weight-noise
    static_noise: weights
    alpha: *alphas
    sigma2: [0.2, 1]
    N: 128
    seeds: 128
    figures:
      - name: final-error
        caption: "KH92 eq. 31. The pupil learns the noisy teacher, and nothing diverges."
        x: alpha
        where: {time: inf}
      - name: overfitting
        caption: "Contrary to the remark after KH92 eq. 42, this noise can be overfitted too."
        x: time
        where: {alpha: 2}

  - name: dynamic-weight-noise
    alpha: *alphas
    weight_decay: [0, 0.2]
    temperature: 0.05
    N: 128
    seeds: 128
    figures:
      - name: random-walk
        caption: "KH91 eq. 28. Below α = 1 the null modes walk at random, until decay holds them."
        x: time
        where: {alpha: [0.5, 2]}
        yscale: log
      - name: final-error
        caption: "KH92 eqs. 48 and 49. Without decay F is infinite up to α = 1, and T/(α − 1) above."
        x: alpha
        where: {time: inf}
      - {name: paths, kind: seeds, x: time, where: {alpha: 2, weight_decay: 0}, yscale: log}

  - name: dynamic-output-noise
    dynamic_noise: output
    alpha: *alphas
    weight_decay: [0, 0.2]
    temperature: [0, 0.2]
    N: 128
    seeds: 128
    time: inf
    figures:
      - name: final-error
        caption: "KH92 eq. 51. This noise does not reach the null modes. Without decay it adds T above α = 1."
        x: alpha
        where: {time: inf}

  - name: input-noise
    alpha: 1.5
    input_noise: 0.4
    input_noise_rate: [0.3, 1, 3, 10, 30, 100]
    N: 24
    seeds: 96
    time: {start: 0.25, stop: 5, num: 20}
    figures:
      - name: acts-as-decay
        caption: "KH92 §5.1. Fast noise on the inputs acts as a weight decay γα."
        x: input_noise_rate
        where: {time: 5}
      - name: learning-curves
        x: time
        layers:
          - {where: {input_noise_rate: [1, 10, 100]}, show: simulation, label: γ = 0.4}
          - {experiment: input-noise-limit, label: "λ = γα, the same seeds"}

  - name: input-noise-limit
    engine: direct
    alpha: 1.5
    weight_decay: 0.6
    N: 24
    seeds: 96
    time: {start: 0.25, stop: 5, num: 20}
    figures:
      - {name: direct-engine, x: time, theory: corrected, residuals: true, caption: "The direct engine against theory."}

  # ---- Time and decay ----

  - name: critical-slowing
    alpha: [0.5, 0.75, 1, 1.5, 2]
    inputs: gaussian
    N: 1024
    seeds: 64
    time: {start: 0.1, stop: 1000, num: 57, spacing: log}
    figures:
      - name: power-law
        caption: "KH91 eq. 14. At α = 1, F falls as 1/√(2πt)."
        x: time
        where: {alpha: [1, 1.5, 2]}
        yscale: log
        ylim: [0.001, 1.2]
      - name: exponent
        caption: "The exponent stays at 1/2 until t nears τ = 1/ε₋, which diverges at α = 1."
        x: time
        y: decay_exponent
        ylim: [0, 3]
      - name: rate
        caption: "Away from α = 1 the rate tends to 2/τ, twice that of KH91 eq. 13, until the smallest eigenvalue rules."
        x: time
        y: decay_rate
        yscale: log
      - {name: spectrum, kind: spectrum, where: {alpha: [0.5, 1, 2]}, caption: "KH91 eq. 11."}

  - name: best-decay
    alpha: [0.75, 2]
    weight_decay: [0, 0.2, {start: 0.0125, stop: 3.2, num: 17, spacing: log}]
    sigma2: [0.05, 0.1, 0.2, 0.4, 0.6, 0.8]
    N: 128
    seeds: 128
    time: {start: 0.1, stop: 1000, num: 41, spacing: log}
    figures:
      - name: best-decay
        caption: "KH92 eq. 24. The best decay is σ², at any α."
        x: sigma2
        y: best_weight_decay
        where: {time: inf}
        xscale: linear
      - name: overfitting
        caption: "KH92 eqs. 38 and 41. F has a minimum only for λ < σ², and it never beats the limit at λ = σ²."
        x: time
        where: {alpha: 0.75, sigma2: 0.2}
        layers:
          - {where: {weight_decay: [0, 0.05, 0.2, 0.8]}}
          - {where: {weight_decay: 0.2, time: inf}, show: theory, label: bound}
      - name: best-time
        caption: "The best time to stop diverges as λ nears σ²."
        x: weight_decay
        y: best_time
        where: {alpha: 0.75, sigma2: [0.2, 0.4, 0.8]}
        ylim: [0, 15]
      - {name: map, kind: heatmap, x: sigma2, y: weight_decay, where: {alpha: 2, time: inf}}

  - name: hebb-limit
    alpha: [0.5, 1, 2]
    weight_decay: {start: 0.01, stop: 1000, num: 16, spacing: log}
    N: 128
    seeds: 128
    time: inf
    figures:
      - name: cosine
        caption: "KH92 §2. At large λ the weights point as Hebb's rule gives, with cosine √(α/(1 + α))."
        x: weight_decay
        y: cosine
        where: {time: inf}

  # ---- Beyond the papers: the term in 1/N ----

  - &finite-size
    name: finite-size-gaussian
    inputs: gaussian
    alpha: 2
    N: [4, 8, 16, 32, 64]
    seeds: 8000
    time: 0.5
    figures: []

  - <<: *finite-size
    name: finite-size
    inputs: binary
    figures:
      - name: correction
        caption: "N × (mean − limit) settles on c, whose sign depends on the inputs' fourth cumulant."
        x: N
        where: {time: 0.5}
        subtract: limit
        times: N
        layers:
          - {label: binary}
          - {label: Gaussian, experiment: finite-size-gaussian}
