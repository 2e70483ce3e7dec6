<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="pentestctl" tests="1" failures="0" errors="1">
  <testsuite name="pentestctl" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="pentestctl" name="The gate">
      <error message="no verdict">The gate has not reached a verdict. The job&apos;s log says why.</error>
    </testcase>
    <system-out>Gate not finished: no verdict
The gate has not reached a verdict. The job&apos;s log says why.</system-out>
  </testsuite>
</testsuites>
