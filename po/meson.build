# po/update refreshes the catalogues from the sources.
if find_program('msgfmt', required: false).found()
  import('i18n').gettext('spiraltrack')
endif
