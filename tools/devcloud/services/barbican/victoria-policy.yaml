# As in later releases, a member may delete an order and change a container.
"order:delete": rule:admin_or_creator
"container_secret:post": rule:admin_or_creator
"container_secret:delete": rule:admin_or_creator
