const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

export const isTime = (text: string): boolean => RFC_3339.test(text) && !Number.isNaN(Date.parse(text));

/** A time to the second, in UTC. Keystone's own have no zone. Other text stays as it is. */
export function inUtc(text: string): string {
  const zoned = [text, `${text}Z`].find(isTime);
  return zoned ? new Date(zoned).toISOString().replace(/\.\d+/, "") : text;
}
