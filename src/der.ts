// Just enough DER for a certificate and a request for one. Certificate libraries would slow the provider's start.

const NAME_PARTS = { organization: "55040a", unit: "55040b", commonName: "550403" };

/** One DER element, of at most 65,535 bytes. */
export function element(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const size = body.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

export const sequence = (...parts: Buffer[]): Buffer => element(0x30, ...parts);
export const objectId = (hex: string): Buffer => element(0x06, Buffer.from(hex, "hex"));
export const integer = (...parts: Buffer[]): Buffer => element(0x02, ...parts);

export function x509Name(parts: Partial<Record<keyof typeof NAME_PARTS, string>>): Buffer {
  const encoded = Object.entries(NAME_PARTS).flatMap(([part, id]) => {
    const text = parts[part as keyof typeof NAME_PARTS];
    return text ? element(0x31, sequence(objectId(id), element(0x0c, Buffer.from(text)))) : [];
  });
  return sequence(...encoded);
}

export function pem(label: string, der: Buffer): string {
  return `-----BEGIN ${label}-----\n${der.toString("base64").replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;
}
