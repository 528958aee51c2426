from emulator.bare_heads import BareHeads as Playback

__all__ = ["Playback"]
