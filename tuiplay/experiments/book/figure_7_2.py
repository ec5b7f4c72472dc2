"""Figure 7.2: n-step TD on the 19-state random walk"""

from tuiplay.experiments.book.common.walks import WALKS, early_error

SWEEPS = [dict(WALKS, algo="n-step-td", n=[2**k for k in range(10)])]
panels = early_error
