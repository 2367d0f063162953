"""Very small, accurate models from tables of measurements, as scikit-learn estimators.

`slimelm.plots` and `slimelm.dask` need the extras of the same names, and are imported by name.
"""

from ._detector import SlimELMOutlierDetector
from ._estimators import SlimELMClassifier, SlimELMRegressor, SlimELMTransformer
from ._functions import compare, export, image_runtime, inspect_image, load
from ._handles import methods
from ._library import SlimELMWarning
from ._library import version as _version

__version__: str = _version()
__all__ = [
    "SlimELMClassifier",
    "SlimELMOutlierDetector",
    "SlimELMRegressor",
    "SlimELMTransformer",
    "SlimELMWarning",
    "compare",
    "export",
    "image_runtime",
    "inspect_image",
    "load",
    "methods",
]
