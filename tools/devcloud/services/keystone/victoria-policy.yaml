# As in later releases, the admin of a project may set limits.
"identity:get_limit": role:admin
"identity:create_limits": role:admin
"identity:update_limit": role:admin
"identity:delete_limit": role:admin
"identity:create_registered_limits": role:admin
"identity:update_registered_limit": role:admin
"identity:delete_registered_limit": role:admin
