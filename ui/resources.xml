<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/spiraltrack/Spiraltrack">
    <file>style.css</file>
    <file alias="gtk/help-overlay.ui">help-overlay.ui</file>
    <file>dialogs/findings-view.ui</file>
    <file>dialogs/measure-window.ui</file>
    <file>dialogs/prompt.ui</file>
    <file>picture/activity-bar.ui</file>
    <file>picture/levels-popover.ui</file>
    <file>picture/opening-page.ui</file>
    <file>picture/plane-chooser.ui</file>
    <file>picture/stage.ui</file>
    <file>sidebar/filter-editor.ui</file>
    <file>sidebar/filter-row.ui</file>
    <file>sidebar/inspector.ui</file>
    <file>sidebar/regions-page.ui</file>
    <file>sidebar/setting-row.ui</file>
    <file>sidebar/settings-page.ui</file>
    <file>timeline/plot-panel.ui</file>
    <file>timeline/transport.ui</file>
    <file>window.ui</file>
  </gresource>
  <gresource prefix="/org/spiraltrack/Spiraltrack/icons/scalable/apps">
    <file alias="org.spiraltrack.Spiraltrack.svg">../data/desktop/org.spiraltrack.Spiraltrack.svg</file>
  </gresource>
  <gresource prefix="/org/spiraltrack/Spiraltrack/icons/scalable/actions">
    <file alias="st-chart-symbolic.svg">icons/st-chart-symbolic.svg</file>
    <file alias="st-contrast-symbolic.svg">icons/st-contrast-symbolic.svg</file>
    <file alias="st-ellipse-symbolic.svg">icons/st-ellipse-symbolic.svg</file>
    <file alias="st-grid-symbolic.svg">icons/st-grid-symbolic.svg</file>
    <file alias="st-outline-symbolic.svg">icons/st-outline-symbolic.svg</file>
    <file alias="st-polygon-symbolic.svg">icons/st-polygon-symbolic.svg</file>
    <file alias="st-rectangle-symbolic.svg">icons/st-rectangle-symbolic.svg</file>
    <file alias="st-ruler-symbolic.svg">icons/st-ruler-symbolic.svg</file>
    <file alias="st-step-back-symbolic.svg">icons/st-step-back-symbolic.svg</file>
    <file alias="st-step-forward-symbolic.svg">icons/st-step-forward-symbolic.svg</file>
  </gresource>
</gresources>
