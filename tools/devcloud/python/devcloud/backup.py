"""Cinder backups of volumes that hold no data."""

import io

from cinder import utils
from cinder.backup import driver, manager
from cinder.volume import volume_utils


def _succeed(self, *args, **kwargs):
    return None


class Driver(driver.BackupDriver):
    check_for_setup_error = backup = restore = delete_backup = _succeed


class Manager(manager.BackupManager):
    """Never attaches a volume to this host, which would need root."""

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        # Victoria has this function in utils.
        for module in (utils, volume_utils):
            module.brick_get_connector_properties = lambda *args, **kwargs: {}

    def _attach_device(self, *args, **kwargs):
        return {"device": {"path": io.BytesIO()}}

    _detach_device = _succeed
