//! The pages in real Chromium, used as an operator would. These need `chromedriver` on the `PATH`.

mod layout;
mod live;
mod webdriver;
