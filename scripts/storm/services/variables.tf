variable "name" {}
variable "project_id" {}
variable "state" {}

locals {
  # Two states apply this at once. They differ only where a name must be unique.
  unique = "${var.name}-${var.state}"

  # What a project has only once belongs to the state that is destroyed last.
  singleton = var.state == "last" ? 1 : 0
}
