sed '/^#/d; s/^\(MAIL_PASSWORD=\).*/\1/; s|\(//[^:]*:\)[^@]*@|\1PASSWORD@|' settings.local > settings.example
