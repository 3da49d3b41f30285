// An openrc in the developer's shell must never steer a test, or a process it starts, to their cloud.
for (const name of Object.keys(process.env)) {
  if (name.startsWith("OS_")) delete process.env[name];
}
