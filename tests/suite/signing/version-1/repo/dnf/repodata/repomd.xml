<?xml version="1.0" encoding="UTF-8"?>
<repomd xmlns="http://linux.duke.edu/metadata/repo" xmlns:rpm="http://linux.duke.edu/metadata/rpm">
  <revision>1799080211</revision>
  <data type="primary">
    <checksum type="sha256">97cc18ce68afd18309f12f0188d3ff2312e734981fb6769fe2012ab9fa3b97a0</checksum>
    <open-checksum type="sha256">ae57cc6614532b559e17a9a15a1c753a61bd144464cc198673256c2f66cf9444</open-checksum>
    <location href="repodata/97cc18ce68afd18309f12f0188d3ff2312e734981fb6769fe2012ab9fa3b97a0-primary.xml.gz"/>
    <timestamp>1799080211</timestamp>
    <size>669</size>
    <open-size>1269</open-size>
  </data>
  <data type="filelists">
    <checksum type="sha256">5f58a25d850765101306bf4252ed2284f262913ff4bdee914be81f50d7d034a6</checksum>
    <open-checksum type="sha256">7924b57fc9b7eba80e9fa870cf6dcf3a5440ba292e56f49dd7f15dd461d779ba</open-checksum>
    <location href="repodata/5f58a25d850765101306bf4252ed2284f262913ff4bdee914be81f50d7d034a6-filelists.xml.gz"/>
    <timestamp>1799080211</timestamp>
    <size>262</size>
    <open-size>396</open-size>
  </data>
  <data type="other">
    <checksum type="sha256">c8503c59793047ddf15c6ab993b980afec83fcf99adf69a81aea4b5d830adcba</checksum>
    <open-checksum type="sha256">6dd8be643f6d96d21e739733976dd595f787cb592479a0080297c7452956860a</open-checksum>
    <location href="repodata/c8503c59793047ddf15c6ab993b980afec83fcf99adf69a81aea4b5d830adcba-other.xml.gz"/>
    <timestamp>1799080211</timestamp>
    <size>290</size>
    <open-size>398</open-size>
  </data>
</repomd>
