/** As `/info` lists them. All are Swift's defaults but the first: the sandbox keeps every object in memory. */
export const LIMITS = {
  max_file_size: 16 * 1024 * 1024,
  max_meta_name_length: 128,
  max_meta_value_length: 256,
  max_meta_count: 90,
  max_meta_overall_size: 4096,
  max_object_name_length: 1024,
  max_container_name_length: 256,
  container_listing_limit: 10_000,
  account_listing_limit: 10_000,
};

export const MAX_SEGMENTS = 1000;
export const POLICY = "Policy-0";
export const DIGESTS = ["sha1", "sha256", "sha512"];
