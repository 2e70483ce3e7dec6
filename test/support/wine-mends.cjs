// Preloaded into the tool, for where Wine differs from Windows.

// Wine 8 fails a connection after this call.
require("node:net").Socket.prototype.setKeepAlive = function () {
  return this;
};

// Wine stores a credential of any size, and Windows none over CRED_MAX_CREDENTIAL_BLOB_SIZE.
const { dlopen } = process;
process.dlopen = (addon, ...rest) => {
  dlopen(addon, ...rest);
  const { setPassword } = addon.exports;
  if (!setPassword) return;
  addon.exports.setPassword = (service, account, password) =>
    Buffer.byteLength(password) > 2560
      ? Promise.reject(new Error("The stub received bad data.\r\n"))
      : setPassword(service, account, password);
};
