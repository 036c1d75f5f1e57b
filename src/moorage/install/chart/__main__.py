"""`python -m moorage.install.chart DIRECTORY` writes the chart."""

import sys
from pathlib import Path

from moorage.install.chart.build import files

for name, text in files().items():
    path = Path(sys.argv[1], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
