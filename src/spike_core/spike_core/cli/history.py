"""The commands that look at what a classifier node was taught, and go back in it."""

from pathlib import Path

from spike_core.base.errors import SpikeError, listing, printable
from spike_core.base.files import refuse_overwriting
from spike_core.cli.console import note
from spike_core.formats.model_file import save_model
from spike_core.session.folder import ModelFolder
from spike_core.session.history import History
from spike_core.session.states import described
from spike_core.session.store import InUseError, Store


def show(model_dir: str, name: str) -> None:
    for own_name, store in _stores(model_dir, name).items():
        print(printable(own_name))
        for _, line in described(store.states):
            print(f"  {printable(line)}")
        for damage in store.damage.values():
            note(damage)


def restore(model_dir: str, name: str, number: int, output: Path | None) -> None:
    stores = _stores(model_dir, name)
    if len(stores) > 1:
        raise SpikeError(f"there are several histories: give --history one of {listing(stores)}")
    ((name, store),) = stores.items()
    if number not in store.states:
        raise SpikeError(f"{name} has no state {number}: `spike history` lists them")
    if output:
        refuse_overwriting(output, [store.folder])
        if output.exists():
            raise SpikeError(f"{output} exists: write to another file")
        save_model(store.read(number), output)
        return note(f"Wrote state {number} of {name} to {output}.")
    try:
        _go_back(store, number)
    except InUseError as error:
        raise SpikeError(f"{name} is in use: call its classifier's service `restore`") from error
    note(f"The next start of {name} goes on from state {number}.")


def _go_back(store: Store, number: int) -> None:
    store.lock()
    try:
        history = History.resumed(store)
        if history is None:
            raise SpikeError(f"every state in {store.folder} is damaged")
        history.restore(number)
    finally:
        store.unlock()
    if history.error:
        raise SpikeError(history.error)


def _stores(model_dir: str, name: str) -> dict[str, Store]:
    folder = ModelFolder(model_dir)
    stores = {own: Store(path) for own, path in folder.histories().items()}
    stores = {own: store for own, store in stores.items() if store.states or store.damage}
    if not stores:
        raise SpikeError(f"nothing has been taught in {folder.path}; --model-dir names another")
    if name and name not in stores:
        raise SpikeError(f"there is no history {name}, only {listing(stores)}")
    return {name: stores[name]} if name else stores
