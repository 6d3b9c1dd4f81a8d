<?xml version="1.0" encoding="UTF-8"?>
<repomd xmlns="http://linux.duke.edu/metadata/repo" xmlns:rpm="http://linux.duke.edu/metadata/rpm">
  <revision>1799080211</revision>
  <data type="primary">
    <checksum type="sha256">6697bc121d87317219a77f9d37b62e666d3622218d2cf4e93a7c08f596c223ec</checksum>
    <open-checksum type="sha256">60a0c55c74287f75c062c04918c70660a3984979cf320f5e1192af1e931c98d0</open-checksum>
    <location href="repodata/6697bc121d87317219a77f9d37b62e666d3622218d2cf4e93a7c08f596c223ec-primary.xml.gz"/>
    <timestamp>1799080211</timestamp>
    <size>674</size>
    <open-size>1285</open-size>
  </data>
  <data type="filelists">
    <checksum type="sha256">20b3b0bb95a6dc7eb9690de42eef433dfa1b4ab84bc0dc31bf27aa051b442a4d</checksum>
    <open-checksum type="sha256">c2a46d532ed75053cb6d7688a7af0b86a5b0e043910666c8a8830139cf40d711</open-checksum>
    <location href="repodata/20b3b0bb95a6dc7eb9690de42eef433dfa1b4ab84bc0dc31bf27aa051b442a4d-filelists.xml.gz"/>
    <timestamp>1799080211</timestamp>
    <size>265</size>
    <open-size>400</open-size>
  </data>
  <data type="other">
    <checksum type="sha256">58efc90e5c3ea8f6f0d779ae1442662cde0a2fcc19acdf91ab23f9bb4aadcd3b</checksum>
    <open-checksum type="sha256">40a5270a2eceb3ce9cbfd726983a58754e8bfb8446295b85b9d5c8c626a13ce0</open-checksum>
    <location href="repodata/58efc90e5c3ea8f6f0d779ae1442662cde0a2fcc19acdf91ab23f9bb4aadcd3b-other.xml.gz"/>
    <timestamp>1799080211</timestamp>
    <size>295</size>
    <open-size>406</open-size>
  </data>
</repomd>
