"""Exits with 0 if the service on THREADLORE_HOME is healthy, and otherwise prints why not."""

import os
import sys
import urllib.error
import urllib.request
from pathlib import Path

direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
try:
    url = Path(os.environ["THREADLORE_HOME"], "health.url").read_text().strip()
    print(direct.open(url, timeout=8).read().decode())
except urllib.error.HTTPError as error:
    sys.exit(error.read().decode())
except OSError as error:
    sys.exit(f"The service does not answer: {error}")
