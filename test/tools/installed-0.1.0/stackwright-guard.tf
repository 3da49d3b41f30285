# Written by `stackwright install`, and removed by `stackwright uninstall`.
variable "stackwright_guard" {
  description = "Do not set it. It stops a plan if init has replaced Stackwright with the upstream provider."
  type        = string
  default     = "h1:rrwCwxCOe+imsqCClhN298HfKaguwIbOu0DgE4nWksI="

  validation {
    condition = !fileexists("stackwright-guard.tf") || alltrue([
      for entry in regexall("/terraform-provider-openstack/openstack\"[^}]*", try(file(".terraform.lock.hcl"), "")) :
      length(split(var.stackwright_guard, entry)) > 1
    ])
    error_message = "This folder uses Stackwright, but its lock file now names the upstream provider, as after init -upgrade under -chdir. In this folder, run \"stackwright install\" to keep Stackwright or \"stackwright uninstall\" to leave it."
  }
}
