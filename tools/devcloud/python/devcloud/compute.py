"""Nova's fake hypervisor, adjusted to last longer than a unit test."""

import io
from typing import ClassVar

from nova import context as nova_context
from nova import objects
from nova.compute import task_states
from nova.image import glance
from nova.virt import fake


class Driver(fake.FakeDriverWithoutFakeNodes):
    capabilities: ClassVar = {
        **fake.FakeDriver.capabilities,
        "supports_migrate_to_same_host": True,
        "supports_image_type_qcow2": True,
        "supports_image_type_iso": True,
    }

    vcpus = 100_000
    memory_mb = 400_000_000
    local_gb = 100_000_000

    def init_host(self, host):
        """Remember the instances of an earlier run, or Nova would stop them."""
        super().init_host(host)
        context = nova_context.get_admin_context()
        for instance in objects.InstanceList.get_by_host(context, host):
            self.instances[instance.uuid] = fake.FakeInstance(
                instance.name, instance.power_state, instance.uuid
            )

    def get_host_ip_addr(self):
        return "127.0.0.1"

    # The base class never forgets the ports of a deleted instance, and so
    # refuses to attach them to another.
    def attach_interface(self, context, instance, image_meta, vif):
        pass

    def detach_interface(self, context, instance, vif):
        pass

    def attach_volume(self, context, connection_info, instance, *args, **kwargs):
        """Start the device metadata, which Nova needs to detach a tagged volume."""
        super().attach_volume(context, connection_info, instance, *args, **kwargs)
        if instance.device_metadata is None:
            instance.device_metadata = objects.InstanceDeviceMetadata(devices=[])
            instance.save()

    def snapshot(self, context, instance, image_id, update_task_state):
        """Upload something, so that the image becomes active."""
        update_task_state(task_state=task_states.IMAGE_PENDING_UPLOAD)
        update_task_state(
            task_state=task_states.IMAGE_UPLOADING,
            expected_state=task_states.IMAGE_PENDING_UPLOAD,
        )
        glance.API().update(
            context,
            image_id,
            {"disk_format": "raw", "container_format": "bare"},
            io.BytesIO(bytes(1024)),
        )
