rm assets/icon-star.svg assets/print.css assets/banner.svg
