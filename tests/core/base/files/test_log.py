import io

import pytest
from gatedeck.core.base.files.log import RedactingLog
from gatedeck.core.base.masking import REDACTED, secrets

SHORT = "sk-0123456789sk"
LONG = f"{SHORT}-and-a-tail"


@pytest.mark.parametrize("secret", [SHORT, LONG])
@pytest.mark.parametrize("ending", ["", " end"])
def test_a_secret_is_masked_whole_wherever_a_write_cuts_it(monkeypatch, secret, ending):
    monkeypatch.setenv("ONE_API_KEY", SHORT)
    monkeypatch.setenv("OTHER_API_KEY", LONG)
    secrets.cache_clear()
    output = f"key {secret}{ending}".encode()
    for cut in range(len(output) + 1):
        handle = io.BytesIO()
        log = RedactingLog(handle)
        log.write(output[:cut])
        log.write(output[cut:])
        log.flush()
        assert handle.getvalue().decode() == f"key {REDACTED}{ending}", cut
