export default {
  provider: [
    "application_credential_secret: +sensitive",
    "clouds_file: added (string, optional)",
    "default_tags: added (set(string), optional)",
    "enable_logging: -bool +string",
    "key: +sensitive",
    "stackwright_release: added (string, optional)",
    "token: +sensitive",
  ],
};
