using System;
using System.Collections.Generic;
using System.Text;
using static Trodden.Native;

namespace Trodden
{
    /// <summary>A scene file with all that it names, and how far its script has played. Its -z is Unity's z.</summary>
    public sealed class GroundScene : IDisposable
    {
        readonly Handle handle;

        /// <summary>Loads it from among some files, by their paths, or without those from the disk.</summary>
        public GroundScene(string path, IEnumerable<KeyValuePair<string, byte[]>> files = null)
        {
            IntPtr inMemory = IntPtr.Zero;
            if (files != null) trodden_files_new(out inMemory).Check();
            using (var source = new Handle(inMemory, trodden_files_free))
            {
                foreach (var file in files ?? Array.Empty<KeyValuePair<string, byte[]>>())
                    trodden_files_add(source, Utf8(file.Key), file.Value, Count(file.Value)).Check();
                trodden_scene_load(Utf8(path), source, out IntPtr scene).Check();
                handle = new Handle(scene, trodden_scene_free);
            }
        }

        /// <summary>Frees it. Its grounds go on without it.</summary>
        public void Dispose() => handle.Dispose();

        /// <summary>What looks wrong with it. Show these to its author.</summary>
        public string[] Warnings
        {
            get
            {
                trodden_scene_warnings(handle, out IntPtr lines).Check();
                return Encoding.UTF8.GetString(Take(lines)).Split(new[] { '\n' }, StringSplitOptions.RemoveEmptyEntries);
            }
        }

        /// <summary>Makes its terrain if it has one, and then each mesh, and starts its script anew. Dispose of each.</summary>
        public Ground[] CreateGrounds()
        {
            trodden_scene_ground_count(handle, out UIntPtr count).Check();
            var grounds = new IntPtr[(int)count];
            trodden_scene_grounds(handle, grounds, count).Check();
            return Array.ConvertAll(grounds, ground => new Ground(ground));
        }

        /// <summary>Queues the next tick of its stamps, tracks and forecast. Tick each ground afterwards.</summary>
        /// <param name="grounds">What it presses into.</param>
        /// <param name="moved">How far you have moved them from where the scene has them.</param>
        public void Play(Ground[] grounds, Vec3 moved = default(Vec3))
        {
            // The runtime keeps a handle alive through a call, but not one in an array.
            Handle[] handles = Array.ConvertAll(grounds, ground => ground.handle);
            int held = 0;
            try
            {
                for (bool isHeld = false; held < handles.Length; held++, isHeld = false)
                    handles[held].DangerousAddRef(ref isHeld);
                IntPtr[] pointers = Array.ConvertAll(handles, ground => ground.DangerousGetHandle());
                trodden_scene_play(handle, pointers, Count(pointers), ref moved).Check();
            }
            finally
            {
                while (held > 0) handles[--held].DangerousRelease();
            }
        }
    }
}
