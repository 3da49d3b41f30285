# The kinds of cloud. Each has its own folder and ports, so they can run side by side.
#
#   SUITE     the Debian release, and with it OpenStack's: trixie (2025.1), bookworm (Zed) or bullseye (Victoria)
#   VARIANTS  any of: ovn plugins tls pages

DEFAULT_SERVICES=(keystone neutron placement glance nova cinder)
PROFILE=${DEVCLOUD_PROFILE:-current}
PROFILE_SERVICES=("${DEFAULT_SERVICES[@]}" manila octavia designate barbican)

case $PROFILE in
  current)
    PROFILE_HOME=/var/lib/devcloud PROFILE_PORT_BASE=23500 SUITE=trixie VARIANTS=plugins
    PROFILE_SERVICES+=(swift heat mistral magnum trove)
    ;;
  production)
    PROFILE_HOME=/var/lib/devcloud-production PROFILE_PORT_BASE=23600 SUITE=trixie VARIANTS="ovn tls pages"
    PROFILE_SERVICES+=(radosgw oidc)
    ;;
  old)
    PROFILE_HOME=/var/lib/devcloud-old PROFILE_PORT_BASE=23700 SUITE=bullseye VARIANTS=
    PROFILE_SERVICES+=(swift)
    ;;
  *)
    echo "devcloud: unknown profile '$PROFILE'; known: current production old" >&2
    exit 2
    ;;
esac

# Set with a DEVCLOUD_HOME and a DEVCLOUD_PORT_BASE of its own, this tries another release.
SUITE=${DEVCLOUD_SUITE:-$SUITE}

has_variant() { [[ " $VARIANTS " == *" $1 "* ]]; }
