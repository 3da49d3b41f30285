/** The kind of tools/devcloud that the real suite runs on. */
export const PROFILE = process.env.DEVCLOUD_PROFILE || "current";
