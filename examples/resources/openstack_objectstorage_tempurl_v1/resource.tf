resource "openstack_objectstorage_tempurl_v1" "report" {
  container  = "reports"
  object     = "yearly/summary.pdf"
  ttl        = 86400
  digest     = "sha256"
  regenerate = true
}

output "download" {
  value     = openstack_objectstorage_tempurl_v1.report.url
  sensitive = true
}
