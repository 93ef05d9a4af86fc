#!/bin/bash
# The installer ordered the release at shutdown before the mounts that it saw. There may be one more now.
exec /bin/bash /opt/lustre-guard/current/lib/install/order-shutdown.sh
