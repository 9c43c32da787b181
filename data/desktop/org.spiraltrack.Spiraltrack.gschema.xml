<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="org.spiraltrack.Spiraltrack" path="/org/spiraltrack/Spiraltrack/">
    <key name="window-width" type="i">
      <default>1280</default>
      <summary>Width of a new window</summary>
    </key>
    <key name="window-height" type="i">
      <default>800</default>
      <summary>Height of a new window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether a new window fills the screen</summary>
    </key>
    <key name="style" type="s">
      <choices>
        <choice value="system"/>
        <choice value="light"/>
        <choice value="dark"/>
      </choices>
      <default>"system"</default>
      <summary>Light or dark appearance</summary>
    </key>
    <key name="show-trails" type="b">
      <default>true</default>
      <summary>Whether each region leaves a trail on the picture</summary>
    </key>
    <key name="show-names" type="b">
      <default>true</default>
      <summary>Whether regions are labelled on the picture</summary>
    </key>
    <key name="plot-dx" type="b">
      <default>true</default>
      <summary>Whether dx is plotted against time</summary>
    </key>
    <key name="plot-dy" type="b">
      <default>true</default>
      <summary>Whether dy is plotted against time</summary>
    </key>
    <key name="plot-distance" type="b">
      <default>false</default>
      <summary>Whether the distance from the start is plotted against time</summary>
    </key>
    <key name="plot-score" type="b">
      <default>false</default>
      <summary>Whether the score is plotted against time</summary>
    </key>
  </schema>
</schemalist>
