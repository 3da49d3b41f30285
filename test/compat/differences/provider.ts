export default {
  provider: [
    "application_credential_secret: +sensitive",
    "clouds_file: added (string, optional)",
    "default_tags: added (set(string), optional)",
    "key: +sensitive",
    "token: +sensitive",
  ],
};
