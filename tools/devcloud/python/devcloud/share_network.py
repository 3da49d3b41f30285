"""Manila's Neutron plugin for Victoria, which takes the dummy driver's admin addresses for ports."""

from manila.network.neutron.neutron_network_plugin import NeutronNetworkPlugin


class Plugin(NeutronNetworkPlugin):
    def _delete_port(self, context, port):
        if port["label"] != "admin":
            super()._delete_port(context, port)
