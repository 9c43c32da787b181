<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-spiraltrack-project">
    <comment>Spiraltrack project</comment>
    <sub-class-of type="application/json"/>
    <generic-icon name="org.spiraltrack.Spiraltrack"/>
    <glob pattern="*.spiraltrack"/>
  </mime-type>
</mime-info>
