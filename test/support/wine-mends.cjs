// Preloaded into the tool, for where Wine differs from Windows.

// Wine 8 fails a connection after this call.
require("node:net").Socket.prototype.setKeepAlive = function () {
  return this;
};
