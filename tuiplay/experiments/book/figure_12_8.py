"""Figure 12.8: true online TD(λ) on the 19-state random walk"""

from tuiplay.experiments.book.common.walks import LAMBDAS, WALKS, early_error

SWEEPS = [dict(WALKS, algo="true-online-td", lam=LAMBDAS)]
panels = early_error
