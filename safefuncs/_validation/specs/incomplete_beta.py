from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

SHAPE, FRACTION = uniform(0.5, 20), uniform(0.001, 0.999)
BETA = {
    "everyday": (SHAPE, SHAPE, FRACTION),
    "whole and half": (exactly(1, 2, 0.5, 3, 1, 2.5), exactly(1, 0.5, 2, 3, 10, 1), FRACTION),
    "beside whole": (close_to(2), close_to(1), FRACTION),
    "small a": (magnitudes(1e-8, 1), magnitudes(1e-3, 100), magnitudes(1e-4, 1)),
    "small b": (magnitudes(1e-3, 100), magnitudes(1e-8, 1), close_to(1, -1)),
    "both small": (magnitudes(1e-6, 1), magnitudes(1e-6, 1), FRACTION),
    "tiny x": (magnitudes(1e-2, 3), SHAPE, magnitudes(1e-18, 1e-3)),
    "huge b": (magnitudes(0.1, 30), uniform(1e12, 3e12), magnitudes(1e-13, 2e-11)),
    "large": (uniform(2900, 3100), uniform(8800, 9200), uniform(0.235, 0.265)),
    "series seams": (uniform(0.3, 1), exactly(8, 20), seams(1.5 / 16, 2 / 32)),
    "central seams": (seams(25, 120), uniform(120, 130), exactly(0.15, 0.18, 0.1, 0.47, 0.5, 0.4)),
}
STUDENT = {
    "everyday": (uniform(1, 30), uniform(-8, 8)),
    "whole": (exactly(1, 2, 3, 4), uniform(-4, 4)),
    "small df": (magnitudes(1e-6, 1), magnitudes(1e-4, 1e4, 0)),
    "large df": (magnitudes(30, 1e12), uniform(-6, 6)),
    "small t": (magnitudes(0.1, 1e3), magnitudes(1e-30, 0.1, 0)),
    "large t": (magnitudes(0.1, 100), magnitudes(8, 1e30, 0)),
    "seams": (magnitudes(1e3, 1e4), uniform(-2.1, -1.1)),
}
BETA_QUANTILE = {
    "everyday": (uniform(1, 20), uniform(1, 20), FRACTION),
    "small shapes": (magnitudes(0.05, 1), magnitudes(0.05, 10), uniform(0.2, 0.8)),
    "large shapes": (magnitudes(20, 400), magnitudes(20, 400), FRACTION),
    "huge b": (magnitudes(0.3, 30), magnitudes(1e4, 1e9), FRACTION),
    "lopsided": (uniform(2e3, 4e3), magnitudes(1e6, 1e7), uniform(0.45, 0.55)),
    "lower tail": (SHAPE, SHAPE, magnitudes(1e-30, 1e-3)),
    "curvature near overflow": (exactly(12.7398481), exactly(13.1622858), exactly(2.42437509e-21)),
    "upper tail": (SHAPE, SHAPE, close_to(1, -1)),
}
STUDENT_QUANTILE = {
    "everyday": (uniform(1, 30), FRACTION),
    "small df": (magnitudes(0.05, 1), uniform(0.1, 0.9)),
    "large df": (magnitudes(30, 1e9), FRACTION),
    "middle": (uniform(1, 30), close_to(0.5)),
    "tail": (magnitudes(2, 100), magnitudes(1e-15, 1e-3)),
}

SPECS = [
    Spec("betainc", BETA, bound=32),
    Spec("betaincc", BETA, bound=32),
    Spec("log_betainc", BETA, bound=32, may_overflow=True),
    Spec("log_betaincc", BETA, bound=32, may_overflow=True),
    Spec("betaincinv", BETA_QUANTILE, bound=32),
    Spec("stdtr", STUDENT, bound=32),
    Spec("log_stdtr", STUDENT, bound=32),
    Spec("stdtrit", STUDENT_QUANTILE, bound=32),
]
