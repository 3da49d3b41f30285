/** These scripts break requests and delete what they find, so they talk to this machine only. */
export function loopbackUrl(address: string): URL {
  const url = new URL(address);
  if (!/^(127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    throw new Error(`${url.origin} is not a loopback address.`);
  }
  return url;
}
