import type { SeedImage } from "../core/seed.ts";
import { stableUuid } from "../core/stable-uuid.ts";
import { ADMIN_PROJECT } from "../keystone/directory.ts";
import { blankImage, type GlanceState } from "./state.ts";

const UPLOADED = {
  status: "active",
  visibility: "public",
  disk_format: "qcow2",
  container_format: "bare",
  size: 196616,
  virtual_size: 67108864,
  checksum: "41ce4d32ce22529a293044bc1eb4e734",
  os_hash_algo: "sha512",
  os_hash_value:
    "2e45ec98e7ea7317e85b63cd0780eda19fc0bcdbfdbdcdb2a9cd88f295c03b8ecbf6bccc80a3be944ca10cfc02f3d3682e7f0fdbaa21f5e9586ffa1d9448a8de",
  stores: "file",
};

export function seedImages(db: GlanceState, images: readonly SeedImage[]): void {
  const start = Date.now();
  const namesakes = new Map<string, number>();
  for (const [index, { name, id, min_disk = 0, min_ram = 0, tags = [], properties }] of images.entries()) {
    const ordinal = (namesakes.get(name) ?? 0) + 1;
    namesakes.set(name, ordinal);
    // Glance's times are whole seconds, so a later image is one second newer.
    const time = new Date(start - (images.length - 1 - index) * 1000).toISOString().replace(/\.\d+Z$/, "Z");
    db.images.insert({
      ...properties,
      ...blankImage(id ?? stableUuid(`image ${ordinal} ${name}`), ADMIN_PROJECT.id),
      ...UPLOADED,
      ...{ name, min_disk, min_ram, tags, created_at: time, updated_at: time },
    });
  }
}
