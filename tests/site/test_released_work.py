"""Work that an earlier release of the site kept in a browser is still there."""

import json

import pytest

from tests.promises.release import SAMPLES

RESTORE = """({name, version, stores}) => new Promise((resolve, reject) => {
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const [storeName, records] of Object.entries(stores)) {
      const store = opening.result.createObjectStore(storeName);
      for (const [key, value] of Object.entries(records)) store.put(value, key);
    }
  };
  opening.onsuccess = () => resolve(opening.result.close());
  opening.onerror = reject;
})"""


@pytest.mark.parametrize("release", [pytest.param("f270311", marks=pytest.mark.long), "8ae4fe0"])
def test_a_notebook_that_was_kept_opens_with_its_work(lite, release):
    """A sample is the browser's whole IndexedDB, after typing in one notebook."""
    kept = json.loads((SAMPLES / release / "browser_storage.json").read_bytes())
    [(name, file)] = kept["stores"]["files"].items()
    lite.page.goto(f"{lite.url}lite/jupyter-lite.json")  # any file of the site that runs no script
    lite.page.evaluate(RESTORE, kept)
    lite.open(name)
    sources = [cell["source"] for cell in lite.cells()]
    assert any(source.startswith("# my work") for source in sources)
    assert sources == ["".join(cell["source"]) for cell in file["content"]["cells"]]
