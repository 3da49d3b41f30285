variables {
  name = "web"
}

run "each_server_has_a_public_address" {
  assert {
    condition     = length(distinct(output.addresses)) == 2
    error_message = "Expected two servers with an address each."
  }

  assert {
    condition     = alltrue([for address in output.addresses : startswith(address, "198.51.100.")])
    error_message = "An address is not from the external network."
  }
}
