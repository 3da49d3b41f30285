export default {
  provider: ["application_credential_secret: +sensitive", "key: +sensitive", "token: +sensitive"],
};
